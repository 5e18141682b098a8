"""The simple Java expressions that Hop compiles with Janino."""
