"""Starts, confines and measures processes on Linux, where `strict` can be had."""
