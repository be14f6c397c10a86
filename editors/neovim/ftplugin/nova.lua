-- Attaches each Nova buffer to one `novac lsp`. Set vim.g.nova_command to start it in another way.
vim.bo.commentstring = '// %s'
vim.bo.comments = ':///,://'
vim.bo.expandtab = true
vim.bo.shiftwidth = 4
vim.bo.omnifunc = 'v:lua.vim.lsp.omnifunc'

local server = { name = 'novac', cmd = vim.g.nova_command or { 'novac', 'lsp' } }
if vim.lsp.start then
    vim.lsp.start(server)
else -- before Neovim 0.8
    vim.g.nova_client = vim.g.nova_client or vim.lsp.start_client(server)
    vim.lsp.buf_attach_client(0, vim.g.nova_client)
end
