"""The largest inputs that are read. Anything larger is refused before it fills the memory."""

#: Atoms in a structure's first model, solvent included. A ribosome has about 250,000.
MAX_ATOMS = 1_000_000
#: Bytes of one structure file, after decompression. A ribosome in mmCIF takes about 30 MB.
MAX_FILE_BYTES = 128 * 2**20
#: Entries of one archive or database. The human proteome of AlphaFold DB has about 47,000.
MAX_MEMBERS = 1_000_000
#: How many times its own size a compressed tar may unpack to. Structures reach about 10.
MAX_EXPANSION = 200
