"""Other services' protocols, so that an app can switch to Wellheard without a new client."""
