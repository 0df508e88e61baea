"""What the test and benchmark commands share."""
