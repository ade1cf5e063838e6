# True when: Header names must match in any case
.status >= 200 and .status < 300
