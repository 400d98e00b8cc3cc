"""From typed text to phones, and from phones to times."""
