"""What is added to an engraved page without Verovio."""
