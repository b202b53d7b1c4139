"""Reads stored runs, and makes figures and LaTeX tables of them.

The program runs this folder too, in a Python that need not have our package. It therefore imports
nothing else of `uniqbench`, its imports are relative, and it works with Python 3.10.
"""
