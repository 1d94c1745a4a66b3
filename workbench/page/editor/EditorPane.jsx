export const EditorPane = () => null;
