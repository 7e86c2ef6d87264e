# Add to .gitlab-ci.yml, and set DLLINT_REPOSITORY to the URL of your copy of dllint.
dllint:
  image: python:3.13
  script:
    - pip install "git+$DLLINT_REPOSITORY"
    - dllint check --format gitlab --output gl-code-quality-report.json --statistics
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
