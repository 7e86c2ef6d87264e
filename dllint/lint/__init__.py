"""The framework that every rule is written against, whether dllint ships it or a project does.

`declaring` has the `@rule` decorator and `findings` has what a rule yields. `views` has the stable
`Scope`, `Entry` and `Op`, and `scope_rules` runs the rules that take them. The other modules hold
fixes and wording that several shipped rules share. Only `dllint.plugin` is promised to users.
"""
