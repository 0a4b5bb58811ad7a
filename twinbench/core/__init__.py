"""What both twins share and is no algorithm: public functions, result types, readers and generators."""
