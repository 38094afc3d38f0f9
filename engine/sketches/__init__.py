"""From images and strokes to registered figures on the network's canvas."""
