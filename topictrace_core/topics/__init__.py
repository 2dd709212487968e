"""What both presets make of a window, and the paper's own topics. The default's are ../stories."""
