"""What results mean: ratings, sequential tests and the HTML site."""
