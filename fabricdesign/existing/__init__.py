"""`review --cables`: reviews a fabric that exists, from its cabling alone."""
