"""Messages that wait to enter a chat's log."""

from pydantic import BaseModel, Json

from agent.store.journal import Journal


class Prompt(BaseModel):
    text: str
    at: float
    source: str = "owner"
    untrusted: bool = False  # it holds other people's text
    local: bool = False  # it holds data from this machine
    held: bool = False  # it waits for the end of the run, not just for the next step
    images: list[str] = []  # names from `media.keep`
    parcel: str = ""  # describes a file that has yet to be fetched; till then this only keeps its place

    @property
    def interjects(self) -> bool:
        """The model reads it at its next step."""
        return not (self.held or self.parcel)


class Queued(Prompt):
    id: int
    place: int | None = None  # in the queue, if the owner moved it; else its id says
    images: Json[list[str]] = []


class Queue:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, chat_id: int, prompt: Prompt) -> None:
        """One that was queued before gets its old place back."""
        self._journal.insert("queue", chat_id=chat_id, **prompt.model_dump())

    def waiting(self, chat_id: int) -> list[Queued]:
        sql = "SELECT * FROM queue WHERE chat_id = ? ORDER BY coalesce(place, id)"
        return self._journal.rows(Queued, sql, chat_id)

    def swap(self, one: Queued, other: Queued) -> None:
        self._journal.update("queue", one.id, place=other.place or other.id)
        self._journal.update("queue", other.id, place=one.place or one.id)

    def interjections(self, chat_id: int) -> list[Queued]:
        return [prompt for prompt in self.waiting(chat_id) if prompt.interjects]

    def first_parcels(self) -> dict[int, Queued]:
        """For each chat, the oldest message whose file has yet to be fetched."""
        chats = self._journal.column("SELECT DISTINCT chat_id FROM queue WHERE parcel != ''")
        return {chat: next(each for each in self.waiting(chat) if each.parcel) for chat in chats}

    def remove(self, prompt: Queued) -> None:
        self._journal.write("DELETE FROM queue WHERE id = ?", prompt.id)
