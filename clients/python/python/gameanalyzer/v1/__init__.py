"""The messages and stubs of `gameanalyzer.v1`, generated from the `.proto`."""
