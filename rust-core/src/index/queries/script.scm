(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(method_definition name: (_) @name body: (_) @body) @method
(variable_declarator name: (identifier) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(pair key: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: (assignment_expression right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @method
(assignment_expression left: (member_expression) right: (assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @method
(export_statement value: [(function_expression name: (_) @name body: (_) @body)]) @function
(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(export_statement (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
