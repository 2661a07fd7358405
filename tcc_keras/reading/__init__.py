"""From pixels to text, on ONNX Runtime. Nothing here imports Keras or TensorFlow."""
