"""`compete tune`: finding the best values of the options of a bot, by playing matches."""
