"""The workbench as a static site: the same page, with the same Python in a Web Worker.

`runtime` fetches Pyodide, `engine` packs houserule for it, `building` gathers a site's files and
`output` writes them. `boot` and `compiling` are scripts that run inside Pyodide.
"""
