"""What the twins of the graph family share: public functions, input conversion, closed forms and generators."""
