# After `tcc-keras export`: docker compose -f saved_models/compose.yaml up
services:
  serving:
    image: tensorflow/serving
    ports:
      - "127.0.0.1:8501:8501"
    volumes:
      - .:/models:ro
    command:
      - --model_config_file=/models/models.config
      - --enable_batching=true
      - --batching_parameters_file=/models/batching.config
