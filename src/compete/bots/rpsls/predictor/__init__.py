"""The bot `predictor`: a mixture of general models of the opponent, with a look-ahead."""
