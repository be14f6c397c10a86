-- Edits main.nova of tests/test_lsp.py through Neovim's own client, and prints what it sees.
local function say(label, value) io.stdout:write(label .. ': ' .. tostring(value) .. '\n') end
local function await(condition) assert(vim.wait(60000, condition, 10), 'waited in vain') end
local function line() return vim.api.nvim_buf_get_lines(0, 1, 2, true)[1] end

local function put_cursor(text) vim.api.nvim_win_set_cursor(0, { 2, line():find(text, 1, true) - 1 }) end

local function ask(method, params)
    local _, response = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 60000)))
    return response.result
end

local function here() return vim.lsp.util.make_position_params(0, 'utf-16') end

local function session()
    say('syntax', vim.fn.synIDattr(vim.fn.synID(1, 1, true), 'name'))

    local column = line():find('point.shift', 1, true) + 2
    vim.api.nvim_buf_set_text(0, 1, column, 1, column + 1, { 'm' })
    await(function() return #vim.diagnostic.get(0) > 0 end)
    local diagnostic = vim.diagnostic.get(0)[1]
    say('error', line():sub(diagnostic.col + 1, diagnostic.end_col))

    put_cursor('poimt')
    vim.lsp.util.apply_workspace_edit(ask('codeAction', vim.lsp.util.make_range_params(0, 'utf-16'))[1].edit, 'utf-16')
    await(function() return #vim.diagnostic.get(0) == 0 end)
    say('fixed', #vim.diagnostic.get(0))

    put_cursor('ift(')
    say('completion', ask('completion', here()).items[1].label)
    local definition = ask('definition', here())
    say('definition', definition.uri:match('[^/]*$') .. ':' .. definition.range.start.line + 1)

    vim.lsp.util.apply_workspace_edit(ask('rename', vim.tbl_extend('error', here(), { newName = 'slide' })), 'utf-16')
    say('renamed', line():match('point%.s.*'))
end

local succeeded, message = pcall(session)
if not succeeded then io.stderr:write(message .. '\n') end
vim.cmd(succeeded and 'qall!' or 'cquit!')
