"""The client. It runs without site-packages, so it imports only the standard library and, relatively, this folder.

`call`, `link`, `protocol` and `world` run for every Event, and import only what costs nothing: even `os` or `json`
would double the time. The other modules are imported when the server has to be started, or gives no answer.
"""
