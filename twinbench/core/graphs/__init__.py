"""What the graph twins share: public functions, input conversion, closed forms and generators."""
