"""Whole chats: copying them, and writing them out."""
