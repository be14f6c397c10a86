" Highlighting for Nova, in Vim and Neovim.
if exists('b:current_syntax') | finish | endif
let b:current_syntax = 'nova'

syntax keyword novaStatement break continue defer else for if import in loop match namespace return while as is
syntax keyword novaKeyword const drop enum fn impl interface let static struct type using var this Self
syntax keyword novaStorageClass borrow extern internal move mut own private public unsafe where
syntax match novaStorageClass "\v<(stack|gc|wildx?)\ze\s+(let|var)>|<(region|dyn|nodrop)\ze\s+\w"
syntax keyword novaBoolean true false null
syntax keyword novaType i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 bool void never
syntax match novaType "\v<\u\w*"
syntax match novaConstant "\v<\u[A-Z0-9_]+>"
syntax match novaNumber "\v<\d\w*(\.\d\w*)?"
syntax match novaPreProc "\v\@\w+"
syntax match novaCharacter "\v'(\\u\{\x+\}|\\.|[^'\\])'"
syntax match novaSpecialChar "\v\\(u\{\x+\}|x\x\x|.)" contained
syntax match novaDoubleBrace "{{" contained
syntax region novaString start=+\v(<[bc])?"+ end=+"\|$+ contains=novaSpecialChar
syntax region novaString start=+\$"+ end=+"\|$+ contains=novaSpecialChar,novaDoubleBrace,novaHole
syntax region novaString start=+"""+ end=+"""+
syntax region novaHole matchgroup=Special start="{{\@!" end="}\|$" contained contains=TOP
syntax match novaComment "//.*" contains=@Spell
syntax match novaSpecialComment "///.*" contains=@Spell
syntax region novaComment start="/\*" end="\*/" contains=@Spell

for s:group in split('Statement Keyword StorageClass Boolean Type Constant Number PreProc Character SpecialChar String Comment SpecialComment')
    execute 'highlight default link nova' . s:group s:group
endfor
highlight default link novaDoubleBrace SpecialChar
