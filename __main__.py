"""`python -m orthosketch`, which is also how torchrun starts training."""

from .cli import main

if __name__ == "__main__":
    main()
