"""Agreement with the experts, on speakers that no stage trained on."""
