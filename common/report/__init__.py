"""From records to a report, in HTML, Markdown and LaTeX. It imports no Keras."""
