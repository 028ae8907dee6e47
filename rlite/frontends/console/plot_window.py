"""A window that shows each PNG it is sent, as a line of base64, until its input ends."""

from __future__ import annotations

import queue
import sys
import threading
import tkinter as tk


def main() -> None:
    pictures: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            pictures.put(line)
        pictures.put(None)

    root = tk.Tk()
    root.title("rlite plot")
    image = tk.PhotoImage()
    tk.Label(root, image=image, background="white").pack(expand=True, fill="both")

    def refresh() -> None:
        while not pictures.empty():
            picture = pictures.get()
            if picture is None:
                root.destroy()
                return
            image.configure(data=picture)
        root.after(50, refresh)

    threading.Thread(target=listen, daemon=True).start()
    root.after(0, refresh)
    root.mainloop()


if __name__ == "__main__":
    main()
