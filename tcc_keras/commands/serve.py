"""Serve a page to drop a photo on, and the JSON of `read` at POST /read."""

import argparse

from tcc_keras.commands.options import add_reader_options, make_reader


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: %(default)s, this machine only")
    add("--port", type=int, default=8000, metavar="N", help="default: %(default)s")
    add("--max-upload-mb", type=float, default=30, metavar="N", help="default: %(default)s")
    add("--max-waiting", type=int, default=16, metavar="N", help="default: %(default)s requests")
    add_reader_options(parser)


def run(options: argparse.Namespace) -> None:
    import uvicorn

    from tcc_keras.deployment.web import create_app

    app = create_app(
        make_reader(options, threads=1), int(options.max_upload_mb * 1e6), options.max_waiting
    )
    uvicorn.run(app, host=options.host, port=options.port)
