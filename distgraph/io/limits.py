"""The largest inputs that are read. Anything larger is refused before it fills the memory."""

#: Atoms in a structure, with solvent and, in mmCIF, later models. A ribosome has about 250,000.
MAX_ATOMS = 1_000_000
#: Bytes of one structure or label file, after decompression.
MAX_FILE_BYTES = 128 * 2**20
#: Members of one archive or database. All of SCOPe has about 350,000 domains.
MAX_MEMBERS = 500_000
#: A compressed tar may unpack to this many times its size, where structures reach about ten...
MAX_EXPANSION = 200
#: ...or to this many bytes, whatever its size.
ALWAYS_UNPACKED = 2**30
