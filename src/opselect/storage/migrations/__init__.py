"""All that is known of how earlier releases saved a selector. No other code knows an old form."""
