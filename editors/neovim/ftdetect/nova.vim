autocmd BufRead,BufNewFile *.nova setfiletype nova
