"""Graphics devices and colours."""
