export const describeSelf = (_: null): number => process.pid;
