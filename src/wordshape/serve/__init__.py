"""HTTP, WebSocket and Wyoming."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress

from wordshape.audio import made_up_sound, wav_bytes
from wordshape.errors import ModelError, SettingError
from wordshape.listen import Listener, Spotter
from wordshape.recognizer import Recognizer
from wordshape.serve.api import make_app
from wordshape.serve.assistant import WyomingOptions, read_sentences
from wordshape.serve.guard import is_loopback
from wordshape.serve.runner import address_of, bind, serve_http
from wordshape.serve.wyoming import wyoming_server

__all__ = ["WyomingOptions", "make_app", "read_sentences", "run_server"]


def run_server(recognizer: Recognizer, host: str, port: int, token: str | None, wyoming: WyomingOptions | None) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    if not token and not is_loopback(host):
        raise SettingError(
            f'Other computers can reach "{host}", so it needs a token. Set WORDSHAPE_TOKEN, or give --token.'
        )
    http, speech = bind(host, port), wyoming and bind(wyoming.host, wyoming.port)
    # So that the first client does not wait for the decoder, the encoder and the kernels to load.
    recognizer.recognize(wav_bytes(made_up_sound()))
    Listener(recognizer)
    with suppress(ModelError):  # not every model can spot
        Spotter(recognizer)

    async def serve() -> None:
        log = logging.getLogger("wordshape")
        async with AsyncExitStack() as stack:
            if wyoming and speech:
                await stack.enter_async_context(wyoming_server(recognizer, wyoming, speech))
                log.info(f"Wyoming on tcp://{address_of(speech)}")
            log.info(f"HTTP on http://{address_of(http)}, with its API at /docs")
            await serve_http(make_app(recognizer, token), http)

    asyncio.run(serve())
