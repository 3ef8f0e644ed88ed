// Several files as one tar, so that they become one job. The Blob only refers to them: nothing is read here.

const BLOCK = 512;
const NAME_BYTES = 100;
const encoder = new TextEncoder();

/** `members` is a list of {path, file}. */
export function tar(members) {
  const parts = members.flatMap(({ path, file }) => {
    const name = encoder.encode(path);
    // GNU tar's way: a long name is the content of an entry before the file's own.
    const longName =
      name.length > NAME_BYTES ? entry(encoder.encode("././@LongLink"), "L", new Blob([name, "\0"])) : [];
    return [...longName, ...entry(name.subarray(0, NAME_BYTES), "0", file)];
  });
  return new Blob([...parts, new Uint8Array(2 * BLOCK)]);
}

function entry(name, type, content) {
  const header = new Uint8Array(BLOCK);
  const write = (offset, text) => header.set(encoder.encode(text), offset);
  header.set(name);
  write(100, "0000644");
  write(124, content.size.toString(8).padStart(11, "0"));
  write(148, " ".repeat(8));
  write(156, type);
  write(257, "ustar  ");
  const checksum = header.reduce((sum, byte) => sum + byte);
  write(148, `${checksum.toString(8).padStart(6, "0")}\0`);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}
