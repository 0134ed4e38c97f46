"""What is kept on disk, and what is read from the files of the client."""
