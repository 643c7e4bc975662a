back = Back
cancel = { $count ->
    [one] One
   *[other] { $count } of { back }
}
