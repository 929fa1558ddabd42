"""Speech to text, by an OpenAI-style endpoint or by whisper.cpp."""

import asyncio
import re
from pathlib import Path

import httpx

from agent.core import Agent
from agent.errors import Problem
from agent.language import tr
from agent.text import one_line, well_formed
from voice import ffmpeg, whisper
from voice.config import Settings

PIECE_SECONDS = 300
REQUEST_SECONDS = 180
PAUSES = (1, 4, None)  # after each try
ACCEPTED = {".flac", ".mp3", ".mp4", ".mpeg", ".mpga", ".m4a", ".ogg", ".wav", ".webm"}

_NOT_SPEECH = re.compile(r"\[[^\]]*\]|^\s*\([^)]*\)\s*$", re.MULTILINE)  # such as [BLANK_AUDIO] or (music)


def lack(agent: Agent, settings: Settings) -> str | None:
    """Why nothing can be transcribed yet."""
    if not (choice := settings.now.transcribe):
        return tr("Transcription is not set up.")
    try:
        if model := whisper.model_file(agent, choice):
            whisper.check(model)
        elif not (provider := agent.providers.resolve(choice)[0]).usable:
            return tr("Transcription needs a key for {provider}.", provider=provider.name)
    except Problem as problem:
        return tr("Transcription cannot start. {problem}", problem=problem)
    return None


async def transcribe(agent: Agent, settings: Settings, file: Path, seconds: int) -> str:
    """Empty if there is no speech. Pieces are left beside `file`."""
    choice, language = settings.now.transcribe or "", settings.now.language
    if model := whisper.model_file(agent, choice):
        texts = [await whisper.transcribe(model, piece, language) for piece in await _pieces(file, "wav")]
    else:
        as_it_is = seconds <= PIECE_SECONDS and file.suffix.lower() in ACCEPTED
        pieces = [file] if as_it_is else await _pieces(file, "ogg", *ffmpeg.OPUS)
        texts = [await _post(agent, choice, piece, language) for piece in pieces]
    spoken = (" ".join(_NOT_SPEECH.sub("", well_formed(text)).split()) for text in texts)
    return "\n".join(text for text in spoken if any(map(str.isalnum, text)))


async def _pieces(file: Path, suffix: str, *options: str) -> list[Path]:
    (folder := file.with_name(".pieces")).mkdir()
    split = ("-f", "segment", "-segment_time", str(PIECE_SECONDS), "-reset_timestamps", "1")
    await ffmpeg.convert(file, folder / f"%04d.{suffix}", "-ar", "16000", *options, *split)
    return sorted(folder.iterdir())


async def _post(agent: Agent, choice: str, file: Path, language: str | None) -> str:
    provider, model = agent.providers.resolve(choice)
    fields = {"model": model, "response_format": "json"} | ({"language": language} if language else {})
    for pause in PAUSES:
        try:
            with file.open("rb") as sound:
                upload = {"file": (f"speech{file.suffix.lower()}", sound)}
                response = await provider.client.post(
                    "/audio/transcriptions", data=fields, files=upload, timeout=REQUEST_SECONDS
                )
        except httpx.HTTPError as error:
            reason = tr(
                "{provider} cannot be reached ({error}).", provider=provider.name, error=type(error).__name__
            )
        else:
            text, complaint = _read(response)
            if text is not None:
                return text
            said = one_line(agent.secrets.mask(complaint), 200)
            reason = tr(
                "{provider} answered {status} ({complaint}).",
                provider=provider.name,
                status=response.status_code,
                complaint=said,
            )
            if response.status_code < 500 and response.status_code != 429:
                break
        await asyncio.sleep(pause or 0)
    raise Problem(reason)


def _read(response: httpx.Response) -> tuple[str | None, str]:
    try:
        body = response.json()
    except ValueError:
        body = None
    match body:
        case {"text": str(text)} if response.is_success:
            return text, ""
        case {"error": {"message": str(message)}}:
            return None, message
    return None, response.text
