# Lowest layer first; tools/check_layers.py holds includes to the same order.
add_subdirectory(base)
add_subdirectory(math)
add_subdirectory(io)
