"""What any part may need: errors, progress, cores, compiled kernels, and writing files safely."""
