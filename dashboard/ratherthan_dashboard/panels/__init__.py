"""The parts that pages are made of. Each gathers input, asks `cached` and draws."""
