from tcc_keras.cli import main

raise SystemExit(main())
