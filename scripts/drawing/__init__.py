"""What draw_chat.py is made of."""
