"""What every feature stands on: settings, the database, audio storage, logs and shared types."""
