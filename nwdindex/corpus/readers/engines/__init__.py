"""The readers that follow a layout: by XPath, by JMESPath and by regular expressions."""
