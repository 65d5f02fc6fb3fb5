"""What every model shares: scoring by raw ID, saving, loading and export."""
