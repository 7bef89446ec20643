"""The parts of `hookit backtest`."""
