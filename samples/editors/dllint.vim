" Save as ~/.vim/compiler/dllint.vim. Then :compiler dllint and :make %:S
if exists("current_compiler")
  finish
endif
let current_compiler = "dllint"

CompilerSet makeprg=dllint\ check\ --format\ concise\ --color\ never
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tarning:\ %m,%f:%l:%c:\ %tote:\ %m
