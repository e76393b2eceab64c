"""What one client may ask of a server."""

MAX_BODY_BYTES = 32 * 2**20
MAX_MESSAGE_BYTES = 2**20  # of a WebSocket message or a Wyoming event
MAX_CONNECTIONS = 256
MAX_STREAM_S = 24 * 3600
GRACE_S = 5.0  # for the requests in progress, when the server is told to stop
IDLE_S = 30.0
WAKE_IDLE_S = 3600.0  # a satellite sends nothing while it is muted, or is answering
UPLOAD_S = 120.0  # for a whole body, or a whole Wyoming utterance
